"""Removes the names of local folders from what is about to be shared."""

import os
import re
import sys
from collections.abc import Collection, Mapping
from pathlib import Path, PurePosixPath
from typing import Any

from guisweep.config.fingerprints import digest
from guisweep.tracking.manifest import Manifest
from guisweep_workers.core.folders import BUNDLED, cache_root

_REST = r"[^\s'\"`,;:()<>\[\]{}|&]*"
# A path starts a word, or follows `file://`. It does not follow a host, a placeholder or a glob.
_ABSOLUTE = rf"(?<![\w.}}*~)\]])(?<!:/)/(?!/){_REST}"
_USUAL_ROOTS = ("home", "root", "Users", "tmp", "var", "private", "work", "mnt", "scratch")
_SYSTEM_ROOTS = ("usr", "bin", "sbin", "lib", "lib64", "etc", "dev", "proc", "sys")
_HASH_LENGTH = 4  # enough to keep a sweep's folders apart, and too short to identify one


class LocalPaths:
    """Replaces a local path's folder by a short hash, as in `local-3fa2/policy.npz`."""

    def __init__(self, manifest: Manifest) -> None:
        origins = {
            folder
            for origin in (variant.origin for variant in manifest.variants.values())
            for folder in (origin.working_directory, origin.tool_folder, origin.app_folder)
        }
        here = map(str, (Path.home(), cache_root(), sys.prefix, BUNDLED.parent))
        # A folder directly under the root, such as /app, may as well be the start of a URL.
        folders = {f for f in (*origins, *here) if len(PurePosixPath(f).parts) > 2}
        names = "|".join(map(re.escape, sorted(folders, key=len, reverse=True))) or "(?!)"
        known = rf"(?P<known>{names})(?![\w.-]){_REST}"
        self._known, self._any = re.compile(known), re.compile(f"{known}|{_ABSOLUTE}")
        roots = {name for folder in origins for name in PurePosixPath(folder).parts[1:2]}
        self._roots = {*_USUAL_ROOTS, *roots}

    def hide(self, text: str) -> str:
        """Hide every path that appears to be local."""
        return self._any.sub(self._replacement, text)

    def hide_known(self, text: str) -> str:
        """Hide only the folders that the sweep and guisweep use, so that URLs stay intact."""
        return self._known.sub(self._replacement, text)

    def hide_in(self, tree: Any, url_keys: Collection[str] = (), has_urls: bool = False) -> Any:
        """Hide the paths in every text and key. Below `url_keys`, hide only the known ones."""
        if isinstance(tree, Mapping):
            return {
                self.hide_in(key, (), has_urls): self.hide_in(
                    value, url_keys, has_urls or key in url_keys
                )
                for key, value in tree.items()
            }
        if isinstance(tree, list):
            return [self.hide_in(item, url_keys, has_urls) for item in tree]
        if not isinstance(tree, str):
            return tree
        text = tree if tree.isascii() else tree.encode(errors="replace").decode()  # surrogates
        if "/" not in text:
            return text
        return self.hide_known(text) if has_urls else self.hide(text)

    def _replacement(self, match: re.Match[str]) -> str:
        path = match[0]
        if not match["known"] and not self._is_local(PurePosixPath(path).parts):
            return path
        folder, _, name = path.rpartition("/")
        # In /home/alice or in a known folder itself, the last part is as telling as the others.
        if path == match["known"] or path.count("/") <= 2:
            return f"local-{digest(path)[:_HASH_LENGTH]}"
        return f"local-{digest(folder)[:_HASH_LENGTH]}/{name}"

    def _is_local(self, parts: tuple[str, ...]) -> bool:
        if len(parts) < 3 or parts[1] in _SYSTEM_ROOTS:
            return False
        # Path.exists raises on a text that is too long for a path.
        return parts[1] in self._roots or os.path.exists(Path(*parts[:3]))  # noqa: PTH110
