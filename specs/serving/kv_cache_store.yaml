- op: kv_cache_store
  like: movement
  doc: >
    Writes each token's key and value [tokens, heads, width] into the pools of `paged_attention`. slot_mapping has
    page * page_size + slot for each token, or -1 for padding, which is not written.
  aliases: [reshape_and_cache]
  args: (Tensor key, Tensor value, Tensor key_cache, Tensor value_cache, Tensor slot_mapping, str kv_layout = "NHD")
  output: Tensor(key_cache_out), Tensor(value_cache_out)
  dtypes: [float, int8, uint8]
  on_request: [int8, uint8]
  let:
    page_size: key_cache[1] if kv_layout == "NHD" else key_cache[2]
    kv_heads: key_cache[2] if kv_layout == "NHD" else key_cache[1]
  inputs:
    key: "[tokens, short(1, 3), width]"
    value: key
    key_cache: >
      [[key[0] // size + short(1, 3), *swap([size, key[1]], 0, 0 if kv_layout == "NHD" else 1), key[2]]
      for size in [one_of(1, 2, 3, 4, 16, 16)]][0]
    value_cache: key_cache
    slot_mapping:
      shape: key[:1]
      dtypes: [int64]
      range: [0, "key_cache[0] * page_size - 1"]
      sentinel: -1
      # Which of two writes to one slot wins is a race.
      distinct: true
  draw: {kv_layout: [NHD, HND]}
  requires:
    - rank(key) == 3 and key == value and slot_mapping == key[:1]
    - rank(key_cache) == 4 and key_cache == value_cache
    - key[1] == kv_heads and key[2] == key_cache[3]
  shape: {key_cache_out: key_cache, value_cache_out: value_cache}
  reference: caches.kv_cache_store
  inplace: (key_cache -> key_cache_out), (value_cache -> value_cache_out)
  legacy_names: null
  backward: null
