"""What people look at: window, video, plots and reports."""
