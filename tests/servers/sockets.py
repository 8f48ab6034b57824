"""A loopback aiohttp application in a thread, for servers that need WebSockets."""

import asyncio
from contextlib import contextmanager
from threading import Thread

from aiohttp import web


@contextmanager
def serve_routes(routes):
    """Give the server's `host:port`. `routes` maps each path to the handler of its GET."""
    application = web.Application()
    application.add_routes(web.get(path, handler) for path, handler in routes.items())
    runner, loop = web.AppRunner(application, shutdown_timeout=0.05), asyncio.new_event_loop()
    thread = Thread(target=loop.run_forever)
    thread.start()

    async def start():
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()

    try:
        asyncio.run_coroutine_threadsafe(start(), loop).result()
        yield f"127.0.0.1:{runner.addresses[0][1]}"
    finally:
        asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
        loop.call_soon_threadsafe(loop.stop)
        thread.join()
        loop.close()


async def stay_open(socket, seconds=0.01):
    """Wait a moment, answering pings. False once the client has gone."""
    try:
        await socket.receive(timeout=seconds)
    except TimeoutError:
        return True
    return False
