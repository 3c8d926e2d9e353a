"""What people tell the bot on a pull request: commands in comments, and ticked boxes."""
