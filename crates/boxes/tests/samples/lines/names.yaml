path: .
names:
  0: pen
  1: red cup
