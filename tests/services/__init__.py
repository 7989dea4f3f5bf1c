"""Simulated Wikimedia Commons and Flickr, served on the loopback interface."""
