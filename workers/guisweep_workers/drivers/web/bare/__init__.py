"""Sends bare requests in the browser's session, and reads their responses without rendering."""
