"""Where a post can be read."""

import re
from urllib.parse import quote

from weekcast.schemas.events import Post
from weekcast.schemas.platforms.bluesky import POSTS

_BLUESKY = re.compile(rf"at://([\w:.%-]+)/{re.escape(POSTS)}/([\w:.~-]+)", re.ASCII)
_WEB_ADDRESS = re.compile(r"https?://[!-~]{1,500}", re.IGNORECASE)


def post_link(post: Post, pattern: str = "") -> str | None:
    """A web address, or None. Where the post gives none, `{id}` in the pattern stands for its id.

    >>> post_link(Post("at://did:plc:abc/app.bsky.feed.post/3k", 0, ""))
    'https://bsky.app/profile/did:plc:abc/post/3k'
    >>> post_link(Post("20", 0, ""), "https://x.com/i/status/{id}"), post_link(Post("20", 0, "", url="javascript:x"))
    ('https://x.com/i/status/20', None)
    """
    if post.url:
        link = post.url
    elif found := _BLUESKY.fullmatch(post.id):
        link = f"https://bsky.app/profile/{found[1]}/post/{found[2]}"
    else:
        link = pattern.replace("{id}", quote(post.id, safe=""))
    return link if _WEB_ADDRESS.fullmatch(link) else None
