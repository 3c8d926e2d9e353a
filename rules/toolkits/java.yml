toolkit: java
title: Java
versions: ">=6,<60"
aliases: [jdk, openjdk]
series: 1
names: [java, jdk, openjdk, jre, temurin, corretto, amazoncorretto, zulu]
maybe-names: [maven.compiler, sourcecompatibility, targetcompatibility]
qualifiers: [eclipse]
short-versions: newest
spellings:
  - {text: "(eclipse-temurin|openjdk|amazoncorretto):{version}", kind: image}
  - "javalanguageversion.of({major}"
  - "jvmtoolchain({major}"
  - {text: "<(source|target|compilerversion)>{major}<", file: pom.xml}
  - 'javaversion.toversion("{major}'
examples:
  - {text: "apt install openjdk-17-jdk", finds: 17}
  - {text: "java-version: '17'", finds: 17, file: ci.yml}
  - {text: "JAVA_OPTS=-Xmx16g", finds: []}
