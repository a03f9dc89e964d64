from hypotest.cli.main import main

raise SystemExit(main())
