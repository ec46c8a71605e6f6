import sys

from finagent.cli.main import main

sys.exit(main())
