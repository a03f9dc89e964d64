from hypotest.cli.main import start

raise SystemExit(start())
