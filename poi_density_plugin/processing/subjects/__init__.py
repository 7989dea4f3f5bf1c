"""What the algorithms that find and judge subjects share."""
