"""What people read: plots, the HTML page and the terminal."""
