"""What the plugin adds to the desktop, outside Processing."""
