format: 2
faults:
- id: 94d5368ff9
  app: mine
  message: 500 GET /bug
  cause: 'ZeroDivisionError: integer division or modulo by zero, in two_bugs (troubled_app.py:173)'
- id: e2ac28fdd9
  app: mine
  message: 500 GET /bug
  cause: 'KeyError: ''absent'', in two_bugs (troubled_app.py:171)'
reach:
  mine:
    tools:
      crawler:
        budget:
          steps: 8
        at_least:
          states: 2
    start_links: 1
    routes:
    - GET /
    - GET /b
    - GET /c
