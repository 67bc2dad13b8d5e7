from guisweep.cli import main

main()
