from hypotest.cli.main import start

start()
