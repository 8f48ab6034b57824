"""Wikipedia's links and categories, from a file or from the MediaWiki API."""
