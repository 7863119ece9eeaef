---@meta
-- Generated from vfox-sdk's model of the hooks.

---@class vfox.ShadowHint
---@field match? string
---@field message? string
---@field url? string

---@class vfox.Metadata
---@field name? string
---@field version? string
---@field description? string
---@field updateUrl? string
---@field manifestUrl? string
---@field homepage? string
---@field license? string
---@field minRuntimeVersion? string
---@field notes? string[]
---@field legacyFilenames? string[]
---@field shadowHints? vfox.ShadowHint[]

---@class vfox.AvailableContext
---@field args string[]

---@class vfox.PackageWithoutAddition
---@field name? string
---@field version? string
---@field url? string
---@field headers? table<string, string>
---@field note? string
---@field sha256? string
---@field sha512? string
---@field sha1? string
---@field md5? string

---@class vfox.Release
---@field version? string
---@field note? string
---@field addition? vfox.PackageWithoutAddition[]

---@class vfox.PreInstallContext
---@field version string

---@class vfox.Package
---@field name? string
---@field version? string
---@field url? string
---@field headers? table<string, string>
---@field note? string
---@field sha256? string
---@field sha512? string
---@field sha1? string
---@field md5? string
---@field addition? vfox.PackageWithoutAddition[]

---@class vfox.Sdk
---@field name string
---@field version string
---@field path string
---@field note string

---@class vfox.EnvKeysContext
---@field main vfox.Sdk
---@field path string
---@field sdkInfo table<string, vfox.Sdk>

---@class vfox.EnvVar
---@field key? string
---@field value? string

---@class vfox.PostInstallContext
---@field rootPath string
---@field sdkInfo table<string, vfox.Sdk>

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
---@field strategy string

---@class vfox.PreUninstallContext
---@field main vfox.Sdk
---@field sdkInfo table<string, vfox.Sdk>

---@class vfox.DetectContext

---@class vfox.SdkWithoutName
---@field version? string
---@field path? string
---@field note? string

---@class vfox.FingerprintContext
---@field path string
---@field version string
---@field sdkInfo table<string, vfox.Sdk>

---@class vfox.Fingerprint
---@field facts? table<string, string>

--- The plugin as a test sees it.
---@class vfox.LoadedPlugin
---@field Available fun(self: vfox.LoadedPlugin, ctx: table): vfox.Release[]
---@field PreInstall fun(self: vfox.LoadedPlugin, ctx: table): vfox.Package
---@field EnvKeys fun(self: vfox.LoadedPlugin, ctx: table): vfox.EnvVar[]
---@field PostInstall fun(self: vfox.LoadedPlugin, ctx: table)
---@field PreUse fun(self: vfox.LoadedPlugin, ctx: table): vfox.VersionChoice
---@field ParseLegacyFile fun(self: vfox.LoadedPlugin, ctx: table): vfox.VersionChoice
---@field PreUninstall fun(self: vfox.LoadedPlugin, ctx: table)
---@field Detect fun(self: vfox.LoadedPlugin, ctx: table): vfox.SdkWithoutName[]
---@field Fingerprint fun(self: vfox.LoadedPlugin, ctx: table): vfox.Fingerprint

---@class vfox.Plugin: vfox.Metadata
---@field Available? fun(self: vfox.Plugin, ctx: vfox.AvailableContext): vfox.Release[]?
---@field PreInstall? fun(self: vfox.Plugin, ctx: vfox.PreInstallContext): vfox.Package?
---@field EnvKeys? fun(self: vfox.Plugin, ctx: vfox.EnvKeysContext): vfox.EnvVar[]?
---@field PostInstall? fun(self: vfox.Plugin, ctx: vfox.PostInstallContext)
---@field PreUse? fun(self: vfox.Plugin, ctx: vfox.PreUseContext): vfox.VersionChoice?
---@field ParseLegacyFile? fun(self: vfox.Plugin, ctx: vfox.ParseLegacyFileContext): vfox.VersionChoice?
---@field PreUninstall? fun(self: vfox.Plugin, ctx: vfox.PreUninstallContext)
---@field Detect? fun(self: vfox.Plugin, ctx: vfox.DetectContext): vfox.SdkWithoutName[]?
---@field Fingerprint? fun(self: vfox.Plugin, ctx: vfox.FingerprintContext): vfox.Fingerprint?
PLUGIN = {}
