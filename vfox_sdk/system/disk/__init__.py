"""Files and folders: a plugin's view of them, and those that we read and write for the user."""
