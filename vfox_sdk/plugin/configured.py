"""A plugin whose settings fill in what a call leaves out: the options, the tool and the project."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import attrs

from ..model.errors import InputError, PluginError
from ..model.hooks import Hook
from ..system.disk.folders import temporary_folder
from .caller import HookCaller, make_context
from .converters import lua_converter, parse_context
from .host_hints import find_hook
from .made_up_context import fields_for_version
from .settings import Settings

_NO_SETTINGS = Settings()
# The fields of a context that name the project's folder.
_PROJECT_FIELDS = ("config_root", "cwd")
# What a recording calls the folders in a context. Of two fields for one name, the later counts.
_PLACEHOLDERS = (
    *((field, "install") for field in ("path", "root_path", "install_path")),
    *((field, "project") for field in _PROJECT_FIELDS),
    ("download_path", "download"),
)


class ConfiguredCaller(HookCaller):
    """The part of `Plugin` that knows the settings. It takes the arguments of `HookCaller` too."""

    def __init__(self, *arguments: Any, settings: Settings = _NO_SETTINGS, **keywords: Any) -> None:
        self._settings = settings
        self._folders = ExitStack()
        self._project: str | None = None
        super().__init__(*arguments, **keywords)

    def close(self) -> None:
        """Free the VM, its files and connections, and the folders that were made for it."""
        # The VM goes first, since Windows removes no file that a hook has left open.
        with self._folders:
            super().close()

    def make_context(
        self,
        hook: str,
        *,
        version: str | None = None,
        tool: str | None = None,
        options: Mapping[str, Any] | None = None,
        fields: Mapping[str, Any] | str | bytes = "",
    ) -> dict[str, Any]:
        """A whole context for `call`, made up as `plugin run` does it.

        A `version` gets empty folders, which last until the plugin is closed. `fields`, a mapping or its JSON, go over
        the made-up ones.
        """
        given = fields if isinstance(fields, Mapping) else parse_context(fields)
        found = find_hook(self._host, hook)
        if not (found.required or self.has_hook(hook)):
            # mise would skip it, which is no use to someone who wants to try it.
            raise PluginError(f"{hook}: [{hook}] function not found; it belongs in hooks/{found.file}.lua")
        if options and "options" not in attrs.fields_dict(found.context):
            raise InputError(f"{hook} gets no options on {self.host}")
        tool = tool or next(iter(self._settings.tools), "")
        offered = {
            "tool": tool,
            "options": self._settings.options_with(options),
            "config_root": self._project_folder(),
        }
        if version is not None:
            scratch = self._folders.enter_context(temporary_folder())
            if self._system.session:
                self._system.session.name_folder("root", scratch)
            own_tool = tool if found.kind == "backend" else None
            offered |= fields_for_version(self._host, self.metadata, own_tool, version, scratch)
            offered["cwd"] = self._project_folder()
        return {**lua_converter().unstructure(make_context(found, **offered)), **given}

    def _project_folder(self) -> str:
        """The copy of the project that the settings name, or else our working folder."""
        if self._settings.project and not self._project:
            from .project import copy_project

            # A plugin may go by the name of the project's folder.
            copy = os.path.join(
                self._folders.enter_context(temporary_folder()), os.path.basename(self._settings.project)
            )
            copy_project(self._settings.project, copy)
            self._project = copy
        return self._project or os.getcwd()

    def _load(self, *coming_call: Any) -> Any:
        if self._settings.project and not self._system.files.working_folder:
            self._system.work_in(self._project_folder())
        return super()._load(*coming_call)

    def _call_raw(self, hook: Hook, context: Any) -> Any:
        if self._settings.options and hasattr(context, "options"):
            context = attrs.evolve(context, options=self._settings.options_with(context.options))
        with self._lock:
            if self._settings.project:
                context = self._enter_project(context)
            if self._system.session:
                named = {name: getattr(context, field) for field, name in _PLACEHOLDERS if hasattr(context, field)}
                self._system.session.name_callers_folders(named)
            return super()._call_raw(hook, context)

    def _enter_project(self, context: Any) -> Any:
        """Work in the project that the context names, or else in the copy, which the context then gets."""
        field = next((name for name in _PROJECT_FIELDS if hasattr(context, name)), None)
        folder = os.path.abspath((field and getattr(context, field)) or self._project_folder())
        self._system.work_in(folder)
        return attrs.evolve(context, **{field: folder}) if field else context
