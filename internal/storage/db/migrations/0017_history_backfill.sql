-- After this, packHistory turns whole texts into deltas.
UPDATE past_texts SET size = octet_length(body) WHERE workspace IN (?) AND size = 0 AND body <> ''
