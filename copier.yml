# copier reads this file when it takes the template from git, as `vfox-sdk update` does.
---
!include templates/copier.yml
---
_subdirectory: templates/plugin

parts:
  default: templates/parts
  when: false
