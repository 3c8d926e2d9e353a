- at: 5
  code: script-rest
  why: github-script 5 has the REST methods under github.rest
  replace:
    with.script:
      - >-
        (?x)(?<![\w./@$-])github(?=\s*\.
        (actions|activity|apps|billing|checks|codeScanning|codesOfConduct|emojis|enterpriseAdmin
        |gists|git|gitignore|interactions|issues|licenses|markdown|meta|migrations|orgs|packages
        |projects|pulls|rateLimit|reactions|repos|search|secretScanning|teams|users)\b(?![/-]))
      - github.rest

- at: 5
  code: script-rest-elsewhere
  why: github-script 5 has the REST methods under github.rest, and this script passes the client on
  if:
    with.script: >-
      (require|import)\(\s*(['"`](\.|\$\{)|\w)[\s\S]*[({,]\s*github\s*[,)}]|\}\s*=\s*github\b(?!\.)
  ask: Change github.issues to github.rest.issues, and so on, in the code that receives it.

- at: 9
  code: script-octokit
  why: github-script 9 cannot require @actions/github, and declares getOctokit itself
  if: {with.script: 'require\(.@actions/github.\)|\b(const|let)\s+getOctokit\b'}
  ask: Use the getOctokit that the action passes to the script.
