"""The classic allocation rules, one to a file.

In their formulas m and v are posterior means and variances, s² noise variances, n counts, b the
leader (the largest m), and dᵢ = m_b − mᵢ.
"""
