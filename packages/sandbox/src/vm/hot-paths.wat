;; The two things that run too often to cross into JavaScript each time. Both hand their rare
;; cases to it. This module also turns one JavaScript function into a C function.
(module
  (type $lua_CFunction (func (param i32) (result i32)))

  (import "c" "__indirect_function_table" (table 0 funcref))
  (import "c" "malloc" (func $malloc (param i32) (result i32)))
  (import "c" "realloc" (func $realloc (param i32 i32) (result i32)))
  (import "c" "free" (func $free (param i32)))
  (import "c" "lua_gettop" (func $gettop (param i32) (result i32)))
  (import "c" "lua_type" (func $type (param i32 i32) (result i32)))
  (import "c" "lua_isinteger" (func $isinteger (param i32 i32) (result i32)))
  (import "c" "lua_touserdata" (func $touserdata (param i32 i32) (result i32)))

  (import "js" "freeBytes" (global $freeBytes (mut i32)))
  (import "js" "allocate" (func $allocateInJs (param i32 i32 i32) (result i32)))
  (import "js" "truncate" (func $truncateInJs (param i32)))
  (import "js" "dispatch" (func $dispatch (type $lua_CFunction)))

  (export "dispatch" (func $dispatch))

  ;; A lua_Alloc that counts. For a new block, $oldSize holds the Lua type instead of a size.
  (func (export "allocate")
    (param $userData i32) (param $block i32) (param $oldSize i32) (param $newSize i32) (result i32)
    (local $growth i32)

    ;; Large blocks and userdata (type 7) may belong to a string buffer: see allocator.ts.
    (if (i32.or
          (i32.ge_u (i32.or (local.get $oldSize) (local.get $newSize)) (i32.const 512))
          (i32.eq (local.get $oldSize) (i32.const 7)))
      (then (return
        (call $allocateInJs (local.get $block) (local.get $oldSize) (local.get $newSize)))))

    (local.set $growth (i32.sub
      (local.get $newSize)
      (select (local.get $oldSize) (i32.const 0) (local.get $block))))

    (if (i32.and
          (i32.gt_s (local.get $growth) (i32.const 0))
          (i32.gt_s (local.get $growth) (global.get $freeBytes)))
      (then (return (i32.const 0))))

    (if (local.get $newSize)
      (then
        (local.set $block
          (if (result i32) (local.get $block)
            (then (call $realloc (local.get $block) (local.get $newSize)))
            (else (call $malloc (local.get $newSize)))))
        (if (i32.eqz (local.get $block))
          (then (return (i32.const 0)))))
      (else
        (call $free (local.get $block))
        (local.set $block (i32.const 0))))

    (global.set $freeBytes (i32.sub (global.get $freeBytes) (local.get $growth)))
    (local.get $block))

  ;; Stands in for the library function in upvalue 1, and has any float argument looked at first.
  ;; The original runs in this same Lua frame, so its errors keep their name and line.
  (func (export "tolerateFractions") (param $L i32) (result i32)
    (local $index i32)
    (local.set $index (call $gettop (local.get $L)))

    (block $checked
      (loop $arguments
        (br_if $checked (i32.eqz (local.get $index)))

        (if (i32.eq (call $type (local.get $L) (local.get $index)) (i32.const 3))
          (then (if (i32.eqz (call $isinteger (local.get $L) (local.get $index)))
            (then
              (call $truncateInJs (local.get $L))
              (br $checked)))))

        (local.set $index (i32.sub (local.get $index) (i32.const 1)))
        (br $arguments)))

    (call_indirect (type $lua_CFunction)
      (local.get $L)
      (call $touserdata (local.get $L) (i32.const -1001001)))))
