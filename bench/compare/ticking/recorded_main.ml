(* Records one workload and prints its checksum. *)

let workloads =
  [
    ("trees", Trees.run);
    ("gcbench", Gcbench.run);
    ("splay", Splay.run);
    ("cache", Cache.run);
    ("server", Server.run);
  ]

let () =
  match Sys.argv with
  | [| _; name |] when List.mem_assoc name workloads ->
      Printf.printf "checksum=%d\n" (Ticks.record (List.assoc name workloads))
  | _ -> invalid_arg "expected the name of one workload"
