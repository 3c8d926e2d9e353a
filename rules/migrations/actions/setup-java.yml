- at: 2
  code: java-distribution
  why: setup-java 2 needs a distribution, which for a local archive is jdkfile
  if: {with.jdkFile: .}
  add: {with.distribution: jdkfile}

- at: 2
  code: java-distribution
  why: setup-java 2 needs a distribution, and zulu is the one that version 1 installed
  add: {with.distribution: zulu}

- at: 2
  code: java-version-name
  why: setup-java 2 knows Java 1.8 only as 8
  replace: {with.java-version: ['^1\.(?=([6-9]|1\d)$)', '']}

- at: 6
  code: java-adopt
  why: setup-java 6 knows AdoptOpenJDK only by its new name
  replace: {with.distribution: ['^adopt(-hotspot)?$', temurin]}

- at: 6
  code: java-adopt
  why: setup-java 6 knows AdoptOpenJDK only by its new name
  replace: {with.distribution: ['^adopt-openj9$', semeru]}
