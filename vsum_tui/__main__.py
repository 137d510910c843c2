from vsum_tui.cli import main

main()
