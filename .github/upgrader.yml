# yaml-language-server: $schema=../schemas/settings.json
dashboard: true
cooldown: 7d
backport:
  branches: ["release/*"]
