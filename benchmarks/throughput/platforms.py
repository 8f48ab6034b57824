"""Simulated posts in the objects that platforms send, with the fields and about the size of real ones."""

import html
import random
from base64 import b32encode
from collections import Counter
from collections.abc import Iterator

import orjson

from benchmarks.throughput.posts import Sent
from weekcast.schemas.platforms.bluesky import POSTS
from weekcast.schemas.times import WEEK_SECONDS, format_time, to_datetime
from weekcast.schemas.weeks import Calendar

_CIDS = [f"bafyrei{b32encode(random.Random(n).randbytes(35)).decode().lower()[:52]}" for n in range(5_003)]
_TOWNS = ("London", "New York, NY", "São Paulo, Brasil", "Madrid", "Tokyo", "somewhere over the rainbow", None, None)
_PAGES = 1_000


def jetstream(post: Sent) -> bytes:
    """Half are replies, a quarter have a picture, and a quarter a link."""
    number, did = post.number, f"did:plc:{_CIDS[post.author % 5_003][7:24]}{post.author:07}"
    cid = [_CIDS[(number * 7 + part * 1_009) % 5_003] for part in range(4)]
    commit: dict[str, object] = {"rev": f"3m{number:011}", "operation": "delete" if post.text is None else "create"}
    commit |= {"collection": POSTS, "rkey": f"3l{number:011}"}
    if post.text is not None:
        record = {"$type": POSTS, "createdAt": f"{format_time(post.time - 1)[:-1]}.123Z", "langs": [post.lang]}
        if number % 2:
            parent, root = ({"cid": one, "uri": f"at://did:plc:{one[-24:]}/{POSTS}/{one[9:22]}"} for one in cid[:2])
            record["reply"] = {"parent": parent, "root": root}
        if number % 8 in (0, 1):
            blob = {"$type": "blob", "ref": {"$link": cid[2]}, "mimeType": "image/jpeg", "size": 400_000 + number}
            image = {"alt": "", "aspectRatio": {"height": 1_500, "width": 2_000}, "image": blob}
            record["embed"] = {"$type": "app.bsky.embed.images", "images": [image]}
        elif number % 8 in (2, 4):
            link = {"$type": "app.bsky.richtext.facet#link", "uri": f"https://example.org/{cid[2][7:40]}"}
            record["facets"] = [{"features": [link], "index": {"byteEnd": 40, "byteStart": 12}}]
        commit |= {"record": record | {"text": post.text}, "cid": cid[3]}
    return orjson.dumps({"did": did, "time_us": round(post.time * 1e6), "kind": "commit", "commit": commit})


def twitter(post: Sent) -> bytes:
    """API v1.1."""
    id, author, picture = 10**18 + post.number, post.author, f"https://pbs.example.org/{_CIDS[post.author % 5_003]}.jpg"
    if post.text is None:
        return orjson.dumps({"delete": {"status": {"id": id, "id_str": str(id), "user_id_str": str(author)}}})
    created, text = to_datetime(post.time).strftime("%a %b %d %H:%M:%S +0000 %Y"), html.escape(post.text, False)
    user = {"id": author, "id_str": str(author), "name": f"User {author}", "screen_name": f"user{author}"}
    user |= {"location": _TOWNS[author % len(_TOWNS)], "description": text[::-1][:120], "created_at": created}
    user |= {f"{kind}_count": author % 977 for kind in ("followers", "friends", "listed", "favourites", "statuses")}
    user |= {f"profile_{kind}_url{s}": picture for kind in ("image", "background_image") for s in ("", "_https")}
    user |= {f"profile_{kind}_color": "C0DEED" for kind in ("link", "text", "background", "sidebar_fill")}
    user |= dict.fromkeys(("protected", "verified", "geo_enabled", "is_translator", "default_profile"), False)
    user |= dict.fromkeys(("url", "utc_offset", "time_zone", "following", "notifications", "follow_request_sent"))
    link = {"url": "https://t.co/a1b2c3", "expanded_url": picture, "display_url": picture[8:34], "indices": [9, 32]}
    entities = {"hashtags": [], "urls": [link], "user_mentions": [], "symbols": []}
    tweet = {"created_at": created, "id": id, "id_str": str(id), "text": text[:140], "truncated": len(text) > 140}
    tweet |= {"source": '<a href="https://example.org/download/iphone" rel="nofollow">Twitter for iPhone</a>'}
    tweet |= {f"in_reply_to_{kind}{s}": None for kind in ("status_id", "user_id") for s in ("", "_str")}
    tweet |= {"user": user, "entities": entities, "lang": post.lang, "filter_level": "low"}
    tweet |= dict.fromkeys(("geo", "coordinates", "place", "contributors"))
    tweet |= {f"{kind}_count": 0 for kind in ("quote", "reply", "retweet", "favorite")}
    if len(text) > 140:
        tweet["extended_tweet"] = {"full_text": text, "display_text_range": [0, len(text)], "entities": entities}
    return orjson.dumps(tweet)


def mastodon(post: Sent) -> bytes:
    id, url, time = str(10**17 + post.number), f"https://social.example/@user{post.author}", format_time(post.time)
    if post.text is None:
        return orjson.dumps({"stream": ["public"], "event": "delete", "payload": id})
    account = {"id": str(post.author), "acct": f"user{post.author}", "url": url, "note": f"<p>{post.text[::-1]}</p>"}
    picture = f"https://files.social.example/accounts/{_CIDS[post.author % 5_003]}.png"
    account |= dict.fromkeys(("avatar", "avatar_static", "header", "header_static"), picture)
    account |= {f"{kind}_count": post.author % 977 for kind in ("followers", "following", "statuses")}
    status = {"id": id, "created_at": time, "spoiler_text": "", "visibility": "public", "language": post.lang}
    status |= {"uri": f"{url}/statuses/{id}", "url": f"{url}/{id}", "content": f"<p>{html.escape(post.text)}</p>"}
    status |= dict.fromkeys(("in_reply_to_id", "in_reply_to_account_id", "edited_at", "reblog", "card", "poll"))
    status |= {f"{kind}_count": 0 for kind in ("replies", "reblogs", "favourites")}
    return orjson.dumps(status | {"account": account, "media_attachments": [], "mentions": [], "tags": []})


def single_hits(count: int, week: int, truth: Counter[str]) -> Iterator[bytes]:
    draw, start = random.Random(0), Calendar.ISO.start(week)
    truth[f"{Calendar.ISO.label(week)} all"] += count
    for number in range(count):
        hit = {"type": "pageview", "time": format_time(start + number * WEEK_SECONDS / count)}
        yield orjson.dumps(hit | {"project": "en.wikipedia", "page": f"Page_{draw.randrange(_PAGES)}"})
