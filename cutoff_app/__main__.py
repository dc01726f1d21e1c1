from cutoff_app.cli.main import main

main()
