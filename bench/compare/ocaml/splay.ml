(* A splay tree of 8,000 keys under constant replacement: nearly everything survives. *)

(* Unboxed floats, which hold these integers exactly, are data that the collector does not scan. *)
type payload = Leaf of float array * float array | Pair of payload * payload

type node =
  | Nil
  | Node of { mutable left : node; mutable right : node; payload : payload; key : int }

let rec make_payload depth key =
  (* tick *)
  if depth = 0 then
    (* An array of constants would be copied by a call into the runtime. *)
    let k = float key in
    let digits = [| k -. k; 1.; 2.; 3.; 4.; 5.; 6.; 7.; 8.; 9. |] in
    let label = [| k; k +. 1.; k +. 2.; k +. 3.; k +. 4. |] in
    Leaf (digits, label)
  else
    let left = make_payload (depth - 1) key in
    let right = make_payload (depth - 1) key in
    Pair (left, right)

let rec sum_payload payload =
  (* tick *)
  match payload with
  | Leaf (digits, label) -> truncate (digits.(9) +. label.(4))
  | Pair (left, right) -> sum_payload left + sum_payload right

let[@inline] key_of = function Node node -> node.key | Nil -> assert false
let[@inline] left = function Node node -> node.left | Nil -> assert false
let[@inline] right = function Node node -> node.right | Nil -> assert false
let[@inline] set_left tree child = match tree with Node node -> node.left <- child | Nil -> ()
let[@inline] set_right tree child = match tree with Node node -> node.right <- child | Nil -> ()

let lift root key =
  let node = ref root and searching = ref true in
  let less = ref Nil and less_tail = ref Nil and more = ref Nil and more_tail = ref Nil in
  while !searching && key <> key_of !node do
    if key < key_of !node then begin
      let child = left !node in
      if child != Nil && key < key_of child then begin
        set_left !node (right child);
        set_right child !node;
        node := child
      end;
      if left !node == Nil then searching := false
      else begin
        if !more_tail != Nil then set_left !more_tail !node else more := !node;
        more_tail := !node;
        node := left !node
      end
    end
    else begin
      let child = right !node in
      if child != Nil && key > key_of child then begin
        set_right !node (left child);
        set_left child !node;
        node := child
      end;
      if right !node == Nil then searching := false
      else begin
        if !less_tail != Nil then set_right !less_tail !node else less := !node;
        less_tail := !node;
        node := right !node
      end
    end
  done;
  if !less_tail != Nil then begin
    set_right !less_tail (left !node);
    set_left !node !less
  end;
  if !more_tail != Nil then begin
    set_left !more_tail (right !node);
    set_right !node !more
  end;
  !node

let insert tree key =
  let root = if tree == Nil then Nil else lift tree key in
  let payload = make_payload 5 key in
  if root == Nil then Node { left = Nil; right = Nil; payload; key }
  else if key > key_of root then begin
    let node = Node { left = root; right = right root; payload; key } in
    set_right root Nil;
    node
  end
  else begin
    let node = Node { left = left root; right = root; payload; key } in
    set_left root Nil;
    node
  end

let rec last_key key = function Nil -> key | Node node -> last_key node.key node.right

let rec sum_tree = function
  | Nil -> 0
  | Node node -> node.key + sum_payload node.payload + sum_tree node.left + sum_tree node.right

let run () =
  let sum = ref 0 and root = ref Nil in
  for _ = 1 to 8_000 do
    root := insert !root (Xorshift.next ())
  done;
  for _ = 1 to 200_000 do
    root := insert !root (Xorshift.next ());
    let key = last_key (key_of !root) (left !root) in
    let gone = lift !root key in
    if left gone == Nil then root := right gone
    else begin
      root := lift (left gone) key;
      set_right !root (right gone)
    end;
    sum := !sum + key_of gone
  done;
  !sum + sum_tree !root
