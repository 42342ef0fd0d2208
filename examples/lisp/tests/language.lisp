; Prints the lines that follow "=>".
(define (list . items) items)
(print (list 1 -2 'three '(4 . 5) '() #t #f car)) ; => (1 -2 three (4 . 5) () #t #f #<procedure>)
(print ''a) ; => (quote a)
(print (list (+ 2 3) (- 2 3) (* -2 3) (/ 7 2) (< 1 2) (= 1 2))) ; => (5 -1 -6 3 #t #f)
(print (list 4611686018427387903 -4611686018427387904)) ; => (4611686018427387903 -4611686018427387904)
(print (list (eq? 'a 'a) (eq? '(a) '(a)) (null? '()) (pair? '()))) ; => (#t #f #t #f)
(print (list (if '() 1 2) (if #f 1 2) (if #f 1))) ; => (1 2 ())
(print (let ((a 1) (b (cons a a))) (set! a 2) (cons a b))) ; => (2 1 . 1)
(print ((lambda (a b . rest) (list rest b a)) 1 2 3 4)) ; => ((3 4) 2 1)

; Closures share their variables.
(define (make-stack)
  (let ((items '()))
    (cons (lambda (item) (set! items (cons item items))) (lambda () items))))
(define stack (make-stack))
((car stack) 'a)
(collect)
((car stack) (list 'b))
(print ((cdr stack))) ; => ((b) a)

; Young objects in old ones.
(define (range from to) (if (= from to) '() (cons from (range (+ from 1) to))))
(define (box-all! list)
  (if (pair? list) (begin (set-car! list (cons (car list) '())) (box-all! (cdr list)))))
(define old (range 0 5))
(collect)
(box-all! old)
(set-cdr! (cdr (cdr old)) (range 7 9))
(print old) ; => ((0) (1) (2) 7 8)

; Errors leave frames that hold locals, and what is outside them stays whole.
(define (sink n) (if (= n 0) (error 'bottom) (let ((p (cons n n))) (cons p (sink (- n 1))))))
(print (let ((kept (list 1 2))) (list kept (try (sink 20) 'caught) kept))) ; => ((1 2) caught (1 2))
(print (try (list (try (sink 3) (sink 4))) (range 1 3))) ; => (1 2)
(print (try (list 'fine) (error 'unused))) ; => (fine)

(define (even? n) (if (= n 0) #t (odd? (- n 1))))
(define (odd? n) (if (= n 0) #f (even? (- n 1))))
(print (even? 51)) ; => #f
