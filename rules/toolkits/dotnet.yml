toolkit: dotnet
title: .NET
versions: ">=2,<30"
names: [dotnet, aspnetcore]
maybe-names: [global.json]
qualifiers: [apphost, targeting, hostfxr, pack]
short-versions: newest
spellings:
  - {text: "dotnet/(sdk|runtime|aspnet|runtime-deps):{dotted}", kind: image}
  - " .net {version}"
  - "(>|;| |release/|debug/)net{major}.{minor}"
examples:
  - {text: "FROM mcr.microsoft.com/dotnet/sdk:8.0", finds: "8.0", file: Dockerfile}
  - {text: "dotnet-version: 8.0.x", finds: "8.0", file: ci.yml}
  - {text: "dotnet add package Newtonsoft.Json --version 13.0.3", finds: []}
