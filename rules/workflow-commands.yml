title: Replace deprecated workflow commands with environment files
migrate: [workflow-commands]
