from agentscore_cli.main import main

main()
