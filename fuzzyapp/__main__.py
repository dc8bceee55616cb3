from fuzzyapp.cli import main

raise SystemExit(main())
