from upgrader.cli.main import start

raise SystemExit(start())
