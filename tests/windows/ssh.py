"""Stands in for Windows' ssh.exe, which Wine lacks: it logs its arguments, and logs in with asyncssh."""

import asyncio
import json
import os
import sys
import threading

USER, HOST = os.environ["TEST_SSH_LOGIN"].split("@")
PORT = int(os.environ["TEST_SSH_PORT"])


async def run(command):
    import asyncssh

    def feed():
        while chunk := os.read(0, 65536):
            loop.call_soon_threadsafe(process.stdin.write, chunk)
        loop.call_soon_threadsafe(process.stdin.write_eof)

    async def show(stream, output):
        while chunk := await stream.read(65536):
            output.buffer.write(chunk)
            output.flush()

    loop = asyncio.get_running_loop()
    login = {"username": USER, "client_keys": [os.environ["TEST_SSH_KEY"]], "known_hosts": None}
    async with asyncssh.connect(HOST, PORT, config=None, agent_path=None, gss_host=None, **login) as link:
        process = await link.create_process(command, encoding=None)
        threading.Thread(target=feed, daemon=True).start()
        await asyncio.gather(show(process.stdout, sys.stdout), show(process.stderr, sys.stderr))
        return (await process.wait()).returncode


def main():
    with open(os.environ["TEST_SSH_LOG"], "a") as log:
        print(json.dumps(sys.argv[1:]), file=log)
    if "-G" in sys.argv:
        print(f"user {USER}\nhostname {HOST}\nport {PORT}")
    else:
        os._exit(asyncio.run(run(sys.argv[-1])))
