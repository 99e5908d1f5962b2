package sendoff.spring;

import org.springframework.beans.DirectFieldAccessor;
import org.springframework.expression.TypedValue;
import org.springframework.expression.spel.ExpressionState;
import org.springframework.expression.spel.SpelNode;
import org.springframework.expression.spel.ast.OpPlus;
import org.springframework.expression.spel.ast.SpelNodeImpl;
import org.springframework.util.ObjectUtils;

/** An operand of {@code +} that refuses to be null. SpEL would write "null" into the text, and has no setting for that. */
final class JoinedOperand extends SpelNodeImpl {
    private JoinedOperand(SpelNodeImpl operand) {
        super(operand.getStartPosition(), operand.getEndPosition(), operand);
    }

    static void guardAllIn(SpelNode node) {
        for (int at = 0; at < node.getChildCount(); at++) {
            guardAllIn(node.getChild(at));
        }
        if (node instanceof OpPlus) {
            // A node has no setter for its children.
            var operands = (SpelNodeImpl[]) new DirectFieldAccessor(node).getPropertyValue("children");
            for (int at = 0; at < operands.length; at++) {
                operands[at] = new JoinedOperand(operands[at]);
            }
        }
    }

    @Override
    public TypedValue getValueInternal(ExpressionState state) {
        var value = ObjectUtils.unwrapOptional(children[0].getValue(state));
        if (Text.hasNull(value)) {
            throw new IllegalArgumentException(toStringAST() + (value == null ? " is null" : " holds a null")
                    + ", which would be stored as the text \"null\". Give it a value, or a default with ?:");
        }
        return new TypedValue(value);
    }

    @Override
    public String toStringAST() {
        return children[0].toStringAST();
    }
}
