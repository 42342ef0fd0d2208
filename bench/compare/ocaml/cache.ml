(* Random stores of young cells into one large old array, among garbage. *)

type cell = Nil | Cell of { next : cell; a : int; b : int }

let make_list key =
  let head = ref Nil in
  for i = 0 to 7 do
    (* tick *)
    head := Cell { next = !head; a = key; b = i }
  done;
  !head

let rec add_list sum = function Nil -> sum | Cell { next; a; b } -> add_list (sum + a + b) next

let run () =
  let slot_count = 1 lsl 20 in
  let sum = ref 0 in
  let slots = Array.make slot_count Nil in
  for i = 0 to slot_count - 1 do
    (* tick *)
    slots.(i) <- Cell { next = Nil; a = i; b = 0 }
  done;
  for i = 0 to 2_999_999 do
    let key = Xorshift.next () land (slot_count - 1) in
    sum := add_list !sum (make_list key);
    slots.(key) <- Cell { next = Nil; a = key; b = i }
  done;
  Array.fold_left (fun sum list -> (* tick *) add_list sum list) !sum slots
