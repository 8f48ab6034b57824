"""What people do to a deployment: set it up, import, export, follow feeds and check it."""
