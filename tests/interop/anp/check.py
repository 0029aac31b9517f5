"""Books a room through anp-bridge, with the official Python MCP client on one side
and the ANP SDK's verifier on the other. Everything stays on 127.0.0.1.

    python check.py PATH/TO/anp-bridge
"""

import argparse
import asyncio
import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from mcp import Client, StdioServerParameters
from mcp.types import TextContent

Json = dict[str, Any]
HOTEL_AGENT = [sys.executable, str(Path(__file__).with_name("hotel_agent.py"))]
KEY_TYPES = {"e1": "Ed25519", "k1": "secp256k1", "plain_legacy": "secp256k1, plain DID"}
STAY = {"checkIn": "2030-05-01", "checkOut": "2030-05-03"}
GUEST = {"name": "测试 Guest", "email": "guest@guests.invalid"}
BOOKING = {**STAY, "roomType": "deluxe", "guestInfo": GUEST}


def expect(actual: object, wanted: object) -> None:
    if actual != wanted:
        raise AssertionError(f"expected {wanted!r}, got {actual!r}")


@contextmanager
def hotel(trusted: Path, *flags: str) -> Iterator[str]:
    """Run the hotel agent and yield its origin."""
    command = [*HOTEL_AGENT, "--port=0", f"--trust={trusted}", *flags]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as agent:
        try:
            url = agent.stdout.readline() if agent.stdout else ""
            if not url:
                raise RuntimeError("the hotel agent did not start")
            yield url.strip().removesuffix("/ad.json")
        finally:
            agent.kill()


def write_identity(folder: Path, profile: str) -> str:
    """Have the ANP SDK make a DID document and a key; return the DID."""
    command = [*HOTEL_AGENT, f"--new-identity={folder}", f"--profile={profile}"]
    return subprocess.check_output(command, text=True).strip()


def write_certificate(path: Path) -> Path:
    """Write a self-signed certificate for 127.0.0.1, followed by its key."""
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string(f"CN={path.stem}")
    now, hour = datetime.now(UTC), timedelta(hours=1)
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - hour, now + hour)
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(certificate.public_bytes(pem) + secret)
    return path


async def call(client: Client, tool: str, *, ok: bool = True, **arguments: object) -> Json:
    """Call a tool that must succeed or must fail; return its result or its error."""
    result = await client.call_tool(tool, arguments)
    (block,) = result.content
    if not isinstance(block, TextContent) or result.is_error == ok:
        raise AssertionError(f"{tool} should give ok={ok}, but gave {result}")
    body: Json = json.loads(block.text)
    expect(body["ok"], ok)
    expect(result.structured_content, body if ok else None)
    return body if ok else dict(body["error"])


async def set_auth(client: Client, folder: str) -> None:
    paths: Json = {
        "didDocumentPath": f"{folder}/did.json",
        "didPrivateKeyPath": f"{folder}/private-key.pem",
    }
    expect(await call(client, "anp_setAuth", **paths), {"ok": True})


async def book(client: Client, origin: str, did: str) -> None:
    """Go from the agent description to a booking, following links alone."""
    description = await call(client, "anp_fetchDoc", url=f"{origin}/ad.json")
    expect(description["links"][0]["protocol"], "openrpc")
    interface = await call(client, "anp_fetchDoc", url=description["links"][0]["url"])
    expect(interface["links"][0]["rel"], "endpoint")
    endpoint = interface["links"][0]["url"]

    rooms = await call(
        client,
        "anp_invokeOpenRPC",
        endpoint=endpoint,
        method="searchRooms",
        params=STAY,
    )
    expect([room["price"] for room in rooms["result"]], [120, 180, 320])
    booked = await call(
        client,
        "anp_invokeOpenRPC",
        endpoint=endpoint,
        method="confirmBooking",
        params=BOOKING,
    )
    wanted = {
        "status": "confirmed",
        "totalPrice": 360,
        "guestName": GUEST["name"],
        "bookedBy": did,
    }
    expect({field: booked["result"][field] for field in wanted}, wanted)

    error = await call(client, "anp_invokeOpenRPC", ok=False, endpoint=endpoint, method="searchRooms")
    expect((error["code"], error["raw"]["code"]), ("ANP_INVOCATION_FAILED", -32602))


async def book_at_once(client: Client, origin: str, *, ok: bool) -> Json:
    endpoint = f"{origin}/api/booking"
    return await call(
        client,
        "anp_invokeOpenRPC",
        ok=ok,
        endpoint=endpoint,
        method="confirmBooking",
        params=BOOKING,
    )


async def expect_401(client: Client, origin: str, detail: str) -> None:
    error = await book_at_once(client, origin, ok=False)
    expect((error["code"], error["raw"]), ("ANP_HTTP_ERROR", {"detail": detail}))
    expect(error["message"][:8], "HTTP 401")


@dataclass
class Setup:
    binary: Path
    keys: Path
    dids: dict[str, str]

    def bridge(
        self,
        origin: str,
        *flags: str,
        mode: str = "auto",
        env: dict[str, str] | None = None,
    ) -> Client:
        args = [f"--allow-origin={origin}", f"--key-dir={self.keys}", *flags]
        server = StdioServerParameters(command=str(self.binary), args=args, env=env)
        return Client(server, mode=mode, read_timeout_seconds=60)


async def check_key_types(setup: Setup, origin: str) -> None:
    for mode in ["auto", "legacy"]:  # MCP without and with a handshake
        for scheme in ["signature", "legacy"]:
            async with setup.bridge(origin, f"--auth-scheme={scheme}", mode=mode) as client:
                names = {tool.name for tool in (await client.list_tools()).tools}
                expect(names, {"anp_setAuth", "anp_fetchDoc", "anp_invokeOpenRPC"})
                await expect_401(client, origin, "Missing authentication headers")
                print(f"ok: MCP {client.protocol_version}, an unsigned call is refused")
                for profile, key_type in KEY_TYPES.items():
                    await set_auth(client, f"trusted/{profile}")
                    await book(client, origin, setup.dids[profile])
                    # Again without the token, so that the verifier sees a signed body.
                    await set_auth(client, f"trusted/{profile}")
                    booked = await book_at_once(client, origin, ok=True)
                    expect(booked["result"]["bookedBy"], setup.dids[profile])
                    print(f"ok: MCP {client.protocol_version}, {scheme} scheme, {key_type}")


async def check_stranger(setup: Setup, origin: str) -> None:
    write_identity(setup.keys / "stranger", "e1")
    async with setup.bridge(origin) as client:
        await set_auth(client, "stranger")
        await expect_401(client, origin, "Failed to resolve DID document")
    print("ok: an unknown DID is refused")


async def check_https(setup: Setup) -> None:
    certificate = write_certificate(setup.keys / "hotel.pem")
    identity = setup.keys / "trusted" / "e1"
    env = {
        "ANP_DID_DOCUMENT_PATH": str(identity / "did.json"),
        "ANP_DID_PRIVATE_KEY_PATH": str(identity / "private-key.pem"),
        "SSL_CERT_FILE": str(write_certificate(setup.keys / "other.pem")),
    }
    with hotel(setup.keys / "trusted", f"--tls={certificate}") as origin:
        async with setup.bridge(origin, env=env) as client:
            error = await book_at_once(client, origin, ok=False)
            expect(
                (error["code"], "certificate" in error["message"]),
                ("ANP_REQUEST_ERROR", True),
            )
        print("ok: an untrusted certificate is refused")
        if sys.platform == "linux":  # elsewhere the system's own store decides
            async with setup.bridge(origin, env={**env, "SSL_CERT_FILE": str(certificate)}) as client:
                await book(client, origin, setup.dids["e1"])
            print("ok: HTTPS, with the identity from the environment")


async def check_all(binary: Path, keys: Path) -> None:
    dids = {profile: write_identity(keys / "trusted" / profile, profile) for profile in KEY_TYPES}
    setup = Setup(binary, keys, dids)
    with hotel(keys / "trusted") as origin:
        await check_key_types(setup, origin)
        await check_stranger(setup, origin)
    await check_https(setup)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("binary", type=Path, help="the built anp-bridge")
    binary = parser.parse_args().binary.resolve(strict=True)
    with TemporaryDirectory() as keys:
        asyncio.run(check_all(binary, Path(keys)))


if __name__ == "__main__":
    main()
