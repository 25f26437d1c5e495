"""Where a command finds the config and the server when no flag names them."""

import os
import re
from pathlib import Path

from msgspec.structs import replace

from edgerec.domain.settings import Config, ServerSettings
from edgerec.formats.config import load_config

# Not config.toml, which in any given folder may be another program's.
LOCAL_CONFIG = Path("edgerec.toml")
# These three are as in examples/edgerec.service.
SYSTEM_CONFIG = Path("/etc/edgerec/config.toml")
SYSTEM_DATA = Path("/var/lib/edgerec")
SYSTEM_USER = "edgerec"
_LOOPBACK_OF = {"": "127.0.0.1", "0.0.0.0": "127.0.0.1", "::": "::1"}


def find_config(data_dir: object = None) -> Path | None:
    """A data folder that is named, or that lies here, is not the service's, so the service's config is not its."""
    if os.access(LOCAL_CONFIG, os.F_OK):
        return LOCAL_CONFIG
    has_own_folder = data_dir is not None or os.access(ServerSettings().data_dir, os.F_OK)
    return SYSTEM_CONFIG if not has_own_folder and os.access(SYSTEM_CONFIG, os.R_OK) else None


def hides_service() -> Path | None:
    """What in this folder, such as a trial's leftovers, keeps commands from finding the service's config."""
    here = (each for each in (LOCAL_CONFIG, Path(ServerSettings().data_dir)) if os.access(each, os.F_OK))
    return next(here, None) if os.access(SYSTEM_CONFIG, os.F_OK) else None


def read_config(named: Path | None, data_dir: object = None) -> Config:
    """The named file, or else the one that is found, or else the defaults."""
    config = load_config(path := named or find_config(data_dir))
    # Only find_config gives this very object. A file that the user names keeps its folder relative to here.
    if path is not SYSTEM_CONFIG:
        return config
    # A relative folder is relative to where the service runs.
    return replace(config, server=replace(config.server, data_dir=str(SYSTEM_DATA / config.server.data_dir)))


def needs_sudo() -> bool:
    """Whether there is a service here whose config this user may not read."""
    return os.access(SYSTEM_CONFIG, os.F_OK) and not os.access(SYSTEM_CONFIG, os.R_OK)


def local_url(server: ServerSettings) -> str:
    host = _LOOPBACK_OF.get(server.host, server.host)
    return f"http://[{host}]:{server.port}" if ":" in host else f"http://{host}:{server.port}"


def server_url(server: ServerSettings) -> str:
    """Where `serve` listens with these settings and this environment."""
    port = os.environ.get("EDGEREC_PORT", "")
    # Kubernetes sets the variable to an address if there is a service named edgerec.
    number = int(port) if re.fullmatch("[0-9]{1,5}", port) else 0
    return local_url(replace(server, host=os.environ.get("EDGEREC_HOST") or server.host, port=number or server.port))


def only_publisher(config: Config) -> str | None:
    return next(iter(config.publishers)) if len(config.publishers) == 1 else None
