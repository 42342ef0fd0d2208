(* The shape of GCBench: top-down building stores young nodes in older ones. *)

(* OCaml has no 32-bit fields. Leaving out the unused one keeps the node at three words. *)
type node = Nil | Node of { mutable left : node; mutable right : node; mutable depth : int }

let leaf () = Node { left = Nil; right = Nil; depth = 0 }

let rec fill depth tree =
  (* tick *)
  match tree with
  | Node node when depth > 0 ->
      node.left <- leaf ();
      node.right <- leaf ();
      node.depth <- depth;
      fill (depth - 1) node.left;
      fill (depth - 1) node.right
  | _ -> ()

let top_down depth =
  let root = leaf () in
  fill depth root;
  root

let rec bottom_up depth =
  (* tick *)
  if depth = 0 then leaf ()
  else
    let left = bottom_up (depth - 1) in
    let right = bottom_up (depth - 1) in
    Node { left; right; depth }

let rec weigh tree =
  (* tick *)
  match tree with
  | Nil | Node { left = Nil; _ } -> 1
  | Node node -> 1 + node.depth + weigh node.left + weigh node.right

let peek = function
  | Node { depth; right = Node right; _ } -> depth + right.depth
  | _ -> assert false

let size depth = (2 lsl depth) - 1

let round () =
  let sum = ref (peek (bottom_up 18)) in
  let long_lived = top_down 16 in
  let array = Array.create_float 500_000 in
  for i = 0 to 249_999 do
    (* tick *)
    array.(i) <- 1.0 /. float (i + 1)
  done;
  for step = 2 to 8 do
    let depth = 2 * step in
    let count = 2 * size 18 / size depth in
    for _ = 1 to count do
      sum := !sum + peek (top_down depth)
    done;
    for _ = 1 to count do
      sum := !sum + peek (bottom_up depth)
    done
  done;
  !sum + weigh long_lived + truncate (array.(1023) *. 1048576.)

let run () =
  let sum = ref 0 in
  for _ = 1 to 10 do
    sum := !sum + round ()
  done;
  !sum
