(* Short-lived trees, built bottom-up, beside one long-lived tree. *)

type tree = Nil | Tree of tree * tree

let rec make depth =
  (* tick *)
  (* A constant leaf would be static data, and never allocated. *)
  if depth = 0 then Tree (Sys.opaque_identity Nil, Nil)
  else
    let left = make (depth - 1) in
    let right = make (depth - 1) in
    Tree (left, right)

let rec count tree =
  (* tick *)
  match tree with
  | Nil | Tree (Nil, _) -> 1
  | Tree (left, right) ->
      let first = count left in
      1 + first + count right

let run () =
  let max_depth = 18 in
  let sum = ref (count (make (max_depth + 1))) in
  let long_lived = make max_depth in
  for step = 1 to max_depth / 4 do
    let depth = 4 * step in
    for _ = 1 to 1 lsl (max_depth - depth + 4) do
      sum := !sum + count (make depth)
    done
  done;
  !sum + count long_lived
