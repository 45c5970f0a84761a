from farhand.cli.entry import main

main()
