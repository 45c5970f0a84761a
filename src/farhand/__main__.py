from farhand.cli.app import main

main()
