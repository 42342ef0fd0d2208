#!/usr/bin/env bash
# Usage: lisp_test.sh LISP_BINARY LANGUAGE_SCRIPT
set -uo pipefail

read -ra lisp <<<"${TENURE_EMULATOR:-}"
lisp+=("$1")
program=${TEST_TMPDIR:-/tmp}/program.lisp
failed=0

# expect STATUS TEXT [ARGUMENT...]: the output is TEXT, in which * stands for anything.
expect() {
  local output status
  output=$("${lisp[@]}" "${@:3}" 2>&1)
  status=$?
  # shellcheck disable=SC2053
  [[ $status == "$1" && $output == $2 ]] && return
  echo "With '${TENURE_OPTIONS:-}': expected $1 and '$2', got $status and: ${output: -600}" >&2
  failed=1
}

# These take the program's text, with backslash escapes, and then what it gives.
prints() { printf '%b' "$1" >"$program" && expect 0 "$2" "$program"; }
fails() { printf '%b' "$1" >"$program" && expect 70 "*$program:${3:-1}: error: $2" "$program"; }

repeat() { printf "%$2s" '' | tr ' ' "$1"; }

for mode in generational semispace marksweep; do
  for options in '' ,nursery=8K ,stress=1,check=1; do
    TENURE_OPTIONS=mode=$mode$options expect 0 "$(sed -n 's/.* ; => //p' "$2")" "$2"
  done

  export TENURE_OPTIONS=mode=$mode,heap_limit=4M
  prints '(define (f n) (if (= n 0) (quote done) (let ((m (- n 1))) (begin (try (m) (f m))))))
          (print (f 100000))' 'done'
  grow='(define (grow list) (grow (cons list list)))'
  fails "$grow (grow 0)" 'out of memory'
  prints "$grow (print (try (grow 0) 1)) (print (try (grow 0) (< (collect) 10000)))" $'1\n#t'
  fails '(define (f n) (cons n (f n))) (f 0)' 'recursion is more than 5000 deep'
  fails '(define (f) (try (f) (error (quote deep)))) (f)' 'deep'
done

export TENURE_OPTIONS=stress=1,check=1
prints '' ''
prints '\xEF\xBB\xBF(print 1) ; one\r\n(print\r\n (quote a))\r\n; last' $'1\na'
fails '1\r\n2\r\nx\r\n' 'x is not defined' 3
fails '1\n(print (a)\n\n' "the '(' on line 2 is never closed" 4
fails '(print 1))' "unexpected ')'"
fails "'" 'unexpected end of input'
fails "'(1 . 2 3)" "misplaced '.'"
fails 'a\0b' 'unexpected character 0x00'
fails "$(repeat a 200)" 'a token is longer than 127 bytes'
fails 4611686018427387904 '4611686018427387904 is out of range'
fails '(+ 4611686018427387903 1)' 'integer overflow'
fails '(* 4611686018427387903 4611686018427387903)' 'integer overflow'
fails '(/ 1 0)' 'division by zero'
fails '(+ 1 #t)' '+ needs integers'
fails '(car 1)' 'car needs a pair'
fails '(cons 1)' 'cons takes 2 argument(s)'
fails '(1)' 'only a procedure can be called'
fails '((lambda (a) a))' 'too few arguments'
fails '((lambda (a) a) 1 2)' 'too many arguments'
fails '((lambda (1) 1) 1)' "a variable's name must be a symbol"
fails '(set! x 1)' 'x is not defined'
for form in '(if)' '(if 1 2 3 4)' '(let (a) a)' '(let 1 1)' '(begin)' '(car . 1)' '(try 1)'; do
  fails "$form" 'malformed expression'
done
fails "(define a '(1 2 3)) (set-cdr! (cdr a) a) (print a)" 'the list being printed is circular'
fails "(define a '(1)) (set-car! a a) (print a)" 'the list being printed is more than 5000 deep'
expect 0 $'> ()\n> stdin:2: error: car needs a pair\n> (1 . 1)\n> ' \
  <<<$'(define a 1)\n(car a) dropped\n(cons a a)'

unset TENURE_OPTIONS
fails "$(repeat '(' 100000)" 'nesting is more than 5000 deep'
fails "$(repeat "'" 100000)" 'nesting is more than 5000 deep'
fails "'($(seq -s ' ' 70000))" 'too many arguments or list items'
expect 74 "lisp: $program.missing: *" "$program.missing"
expect 74 'lisp: /: *' /
expect 64 'Usage: lisp *' --help
TENURE_OPTIONS=heap_limt=1M expect 64 'lisp: *heap_limt*' "$2"

exit "$failed"
