from cfcore.cli import main

raise SystemExit(main())
