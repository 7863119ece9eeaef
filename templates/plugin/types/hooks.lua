---@meta
-- Written by vfox-sdk, whose `update` keeps it current.

---@class vfox.Metadata
---@field name? string
---@field version? string
---@field description? string
---@field updateUrl? string # Only on vfox.
---@field manifestUrl? string # Only on vfox.
---@field homepage? string
---@field license? string
---@field minRuntimeVersion? string # Only on vfox.
---@field notes? string[] # Only on vfox.
---@field legacyFilenames? string[]
---@field shadowHints? vfox.ShadowHint[] # Only on vfox.
---@field author? string # Only on mise.
---@field depends? string[] # Only on mise.
---@field systemDependencies? table<string, any>[] # Only on mise.

--- Only on vfox.
---@class vfox.ShadowHint
---@field match? string
---@field message? string
---@field url? string

---@class vfox.AvailableContext
---@field args string[]
---@field version string # Only on mise.
---@field options table<string, any> # Only on mise.

---@class vfox.Release
---@field version string
---@field note? string
---@field addition? vfox.Package[] # Only on vfox.
---@field rolling? boolean # Only on mise.
---@field checksum? string # Only on mise.

---@class vfox.Package
---@field name? string # Only on vfox.
---@field version string
---@field url? string
---@field headers? table<string, string> # Only on vfox.
---@field note? string
---@field sha256? string
---@field sha512? string
---@field sha1? string
---@field md5? string
---@field addition? vfox.Package[] # Only on vfox.
---@field attestation? table<string, string> # Only on mise.

---@class vfox.PreInstallContext
---@field version string
---@field args string[] # Only on mise.
---@field options table<string, any> # Only on mise.

---@class vfox.EnvKeysContext
---@field main vfox.Sdk
---@field path string
---@field sdkInfo table<string, vfox.Sdk>
---@field version string # Only on mise.
---@field options table<string, any> # Only on mise.

---@class vfox.Sdk
---@field name string
---@field version string
---@field path string
---@field note string # Only on vfox.

---@class vfox.EnvVar
---@field key string
---@field value string

---@class vfox.PostInstallContext
---@field rootPath string
---@field sdkInfo table<string, vfox.Sdk>
---@field runtimeVersion string # Only on mise.
---@field options table<string, any> # Only on mise.

--- Only on vfox.
---@class vfox.PreUseContext
---@field cwd string
---@field scope string
---@field version string
---@field previousVersion string
---@field installedSdks table<string, vfox.Sdk>

---@class vfox.VersionChoice
---@field version? string

---@class vfox.ParseLegacyFileContext
---@field filepath string
---@field filename string
---@field getInstalledVersions fun(): string[]
---@field strategy string # Only on vfox.
---@field args string[] # Only on mise.

---@class vfox.PreUninstallContext
---@field main vfox.Sdk
---@field sdkInfo table<string, vfox.Sdk>

---@class vfox.DetectContext

--- Only on vfox.
---@class vfox.SdkResult
---@field version? string
---@field path? string
---@field note? string

--- Only on vfox.
---@class vfox.FingerprintContext
---@field path string
---@field version string
---@field sdkInfo table<string, vfox.Sdk>

--- Only on vfox.
---@class vfox.Fingerprint
---@field facts? table<string, string>

--- Only on mise.
---@class vfox.InstallSatisfiedContext
---@field path string
---@field version string
---@field options table<string, any>

--- Only on mise.
---@class vfox.InstallStatus
---@field satisfied boolean
---@field reason? string

--- Only on mise.
---@class vfox.BackendListVersionsContext
---@field tool string
---@field options table<string, any>

--- Only on mise.
---@class vfox.VersionList
---@field versions string[]

--- Only on mise.
---@class vfox.BackendInstallContext
---@field tool string
---@field version string
---@field install_path string
---@field download_path string
---@field options table<string, any>

---@class vfox.Installed

--- Only on mise.
---@class vfox.BackendExecEnvContext
---@field tool string
---@field version string
---@field install_path string
---@field options table<string, any>

--- Only on mise.
---@class vfox.ExecEnv
---@field env_vars vfox.EnvVar[]

---@class vfox.BackendListToolsContext

--- Only on mise.
---@class vfox.ToolList
---@field tools vfox.Tool[]

--- Only on mise.
---@class vfox.Tool
---@field name string
---@field description? string

--- Only on mise.
---@class vfox.BackendSearchToolsContext
---@field query string

--- Only on mise.
---@class vfox.EnvContext
---@field options table<string, any>
---@field config_root string

--- Only on mise.
---@class vfox.EnvResult
---@field env? vfox.EnvVar[]
---@field watch_files? string[]
---@field cacheable? boolean
---@field redact? boolean

--- The plugin as a test sees it.
---@class vfox.LoadedPlugin
---@field Available fun(self: vfox.LoadedPlugin, ctx: table): vfox.Release[]
---@field PreInstall fun(self: vfox.LoadedPlugin, ctx: table): vfox.Package
---@field EnvKeys fun(self: vfox.LoadedPlugin, ctx: table): vfox.EnvVar[]
---@field PostInstall fun(self: vfox.LoadedPlugin, ctx: table)
---@field PreUse fun(self: vfox.LoadedPlugin, ctx: table): vfox.VersionChoice
---@field ParseLegacyFile fun(self: vfox.LoadedPlugin, ctx: table): vfox.VersionChoice
---@field PreUninstall fun(self: vfox.LoadedPlugin, ctx: table)
---@field Detect fun(self: vfox.LoadedPlugin, ctx: table): vfox.SdkResult[]
---@field Fingerprint fun(self: vfox.LoadedPlugin, ctx: table): vfox.Fingerprint
---@field MiseInstallSatisfied fun(self: vfox.LoadedPlugin, ctx: table): vfox.InstallStatus
---@field BackendListVersions fun(self: vfox.LoadedPlugin, ctx: table): vfox.VersionList
---@field BackendInstall fun(self: vfox.LoadedPlugin, ctx: table): vfox.Installed
---@field BackendExecEnv fun(self: vfox.LoadedPlugin, ctx: table): vfox.ExecEnv
---@field BackendUninstall fun(self: vfox.LoadedPlugin, ctx: table)
---@field BackendListTools fun(self: vfox.LoadedPlugin, ctx: table): vfox.ToolList
---@field BackendSearchTools fun(self: vfox.LoadedPlugin, ctx: table): vfox.ToolList
---@field MiseEnv fun(self: vfox.LoadedPlugin, ctx: table): vfox.EnvResult
---@field MisePath fun(self: vfox.LoadedPlugin, ctx: table): string[]

---@class vfox.Plugin: vfox.Metadata
---@field Available? fun(self: vfox.Plugin, ctx: vfox.AvailableContext): vfox.Release[]|nil # On vfox: Lists the versions, newest first. `latest` is the first. On mise: Lists the versions, newest first. `latest` skips prereleases. An unknown field of `ctx` raises.
---@field PreInstall? fun(self: vfox.Plugin, ctx: vfox.PreInstallContext): vfox.Package|nil # On vfox: Names the download. The first of `sha256`, `md5`, `sha1` and `sha512` is verified. On mise: Names the download. Every checksum is verified. An unknown field of `ctx` raises.
---@field EnvKeys? fun(self: vfox.Plugin, ctx: vfox.EnvKeysContext): vfox.EnvVar[]|nil # On vfox: Runs for each new shell. `PATH` entries add up; for another key the last wins. On mise: Any repeated key is joined. Without `PATH`, the folder `bin` is added.
---@field PostInstall? fun(self: vfox.Plugin, ctx: vfox.PostInstallContext) # On vfox: Runs after unpacking. `rootPath` holds the folders of the SDK and its additions. On mise: Runs after unpacking, in PreInstall's VM. `rootPath` is the SDK's own folder.
---@field PreUse? fun(self: vfox.Plugin, ctx: vfox.PreUseContext): vfox.VersionChoice|nil # Only on vfox. May pick another installed version.
---@field ParseLegacyFile? fun(self: vfox.Plugin, ctx: vfox.ParseLegacyFileContext): vfox.VersionChoice|nil # On vfox: Reads one of `legacyFilenames`. Call `ctx.getInstalledVersions()` with a dot. On mise: An error silently means no version. `getInstalledVersions` gives Available's versions.
---@field PreUninstall? fun(self: vfox.Plugin, ctx: vfox.PreUninstallContext) # An error stops the removal.
---@field Detect? fun(self: vfox.Plugin, ctx: vfox.DetectContext): vfox.SdkResult[]|nil # Only on vfox. Lists the versions that were installed by other means.
---@field Fingerprint? fun(self: vfox.Plugin, ctx: vfox.FingerprintContext): vfox.Fingerprint|nil # Only on vfox. Gives facts about an installed version.
---@field MiseInstallSatisfied? fun(self: vfox.Plugin, ctx: vfox.InstallSatisfiedContext): vfox.InstallStatus|boolean|nil # Only on mise. If false, an install runs PostInstall again. It may return nil or a boolean.
---@field BackendListVersions? fun(self: vfox.Plugin, ctx: vfox.BackendListVersionsContext): vfox.VersionList|nil # Only on mise. Lists a tool's versions, **oldest first**.
---@field BackendInstall? fun(self: vfox.Plugin, ctx: vfox.BackendInstallContext): vfox.Installed|nil # Only on mise. Does the whole install, and returns any table.
---@field BackendExecEnv? fun(self: vfox.Plugin, ctx: vfox.BackendExecEnvContext): vfox.ExecEnv|nil # Only on mise. As EnvKeys.
---@field BackendUninstall? fun(self: vfox.Plugin, ctx: vfox.BackendInstallContext) # Only on mise. An error stops the removal.
---@field BackendListTools? fun(self: vfox.Plugin, ctx: vfox.BackendListToolsContext): vfox.ToolList|nil # Only on mise. Feeds `mise search`.
---@field BackendSearchTools? fun(self: vfox.Plugin, ctx: vfox.BackendSearchToolsContext): vfox.ToolList|nil # Only on mise. Feeds `mise search` when it has a query.
---@field MiseEnv? fun(self: vfox.Plugin, ctx: vfox.EnvContext): vfox.EnvResult|vfox.EnvVar[]|nil # Only on mise. The last value of a key wins, and `PATH` is dropped. It may return nil, or the list alone.
---@field MisePath? fun(self: vfox.Plugin, ctx: vfox.EnvContext): string[]|nil # Only on mise. Lists the folders to put before `PATH`.
PLUGIN = {}
