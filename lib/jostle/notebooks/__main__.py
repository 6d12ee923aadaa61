from jostle.notebooks.headless import main

main()
