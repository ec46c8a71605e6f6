from finagent.cli.main import run

run()
