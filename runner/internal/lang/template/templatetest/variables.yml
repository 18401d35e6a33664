count: 3
ratio: 2.5
word: Hello
prose: "The well-known quick brown fox -- it jumps over\tthe re-do  x-ray dog's (lazy) back, at www.example.org."
lines: "one\n\n  two \r\nthree\n"
nothing: null
flag: true
numbers: [3, 1, 2, 3, 10]
words: [pear, Fig, apple, fig, ""]
stock: {pear: 2, Fig: 9, apple: 5}
staff:
  - {name: zoe, team: ops, age: 41, home: {city: Oslo}, admin: true}
  - {name: Bob, team: dev, age: 29, home: {city: Lima}}
  - {name: amy, team: Ops, age: 29, home: {city: Oslo}, admin: false}
day: 2024-02-29
moment: 2024-02-27 22:15:00.25
zoned: 2023-12-31 23:59:59+02:00
computed: "{{ count + 1 }}"
nested: {name: "{{ word }}", both: ["{{ count }}", "n{{ count }}"], own: "{{ nested.name }}!"}
partly: {good: 1, bad: "{{ nope }}"}
