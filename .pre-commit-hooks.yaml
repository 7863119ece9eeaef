- id: vfox-sdk-check
  name: vfox-sdk plugin check
  description: Looks for faults in a plugin for vfox or mise, with no network.
  entry: vfox-sdk plugin check --offline
  language: python
  files: (\.lua|(^|/)vfox-sdk\.toml)$
  pass_filenames: false
